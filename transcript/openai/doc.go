// Package openai reads files of OpenAI chat messages, and converts between
// transcript messages and the JSON of the Chat Completions API for agents that
// call it, or a compatible server, directly. It works with any client, since an
// SDK's message types marshal to and from that JSON.
//
// A message that comes back in a view untouched is encoded as the host gave it.
// One that was changed or stored keeps its signatures, cache markers, unknown
// members and unknown blocks.
package openai

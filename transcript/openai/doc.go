// Package openai reads files of OpenAI chat messages.
package openai

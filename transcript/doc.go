// Package transcript is the vocabulary that recap's packages and their hosts
// share: messages, tools, models and usage.
//
// A [Message] is a role and a list of parts, in a form that no provider owns.
// What only a provider understands travels along in [Part.Opaque]. Text in the
// user's role is not always the user's: [Message.Human] tells.
//
// [Estimate] and [Size] measure a message in tokens and in bytes, and a
// [Calibration] corrects the tokens from a provider's reports. [Validate] checks
// a list against the rules of all providers at once, and [Repair] makes any list
// pass.
//
// Package sessionfile reads an agent's session into a [File]. Packages openai
// and anthropic convert to and from those providers' JSON, and transcripttest
// generates conversations for tests.
package transcript

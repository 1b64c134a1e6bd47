// Package transcript is the vocabulary that recap's packages and their hosts
// share: messages, tools, models and usage.
package transcript

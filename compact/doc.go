// Package compact answers three questions, each on its own: when to compact
// ([Trigger]), where to cut ([Keep]) and how to summarise ([Compactor]).
package compact

// Package compact answers three questions, each on its own: when to compact
// ([Trigger]), where to cut ([Keep]) and how to summarise ([Compactor]).
//
// A Compactor writes only the story. [Summarize] sets the protected state around
// it and holds the whole to a [Budget]. Packages distill, twophase and self have
// Compactors, and package compacttest checks one of your own. Between compactions
// a [Pruner] replaces bulky tool output with locators.
//
// Nothing here keeps state or touches a store: recap's Engine puts the parts together.
package compact

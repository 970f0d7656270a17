// Package triage holds the vocabulary of "does this message need me to act?":
// messages, verdicts, presets and the routing decision, with one interface for
// each thing at the edge (Source, Classifier, Notifier and Calendar).
//
// It does no I/O. Package pipeline runs these parts over a state file.
package triage

// Package project has the tests that concern the repository as a whole: the
// direction of imports, the manual and the examples.
package project

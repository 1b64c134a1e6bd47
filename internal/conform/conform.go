// Package conform is how the test kits try a rule on a plug-in and word its failure.
package conform

import "fmt"

// Try checks one rule. Its error names the rule, says what was seen, and on a
// second line why the rule exists.
func Try(rule, reason string, check func() error) error {
	if err := Guard(check); err != nil {
		return fmt.Errorf("%s: %w\n\trule: %s", rule, err, reason)
	}
	return nil
}

// Guard turns a panic into an error, so that the other rules are still checked.
func Guard(check func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	return check()
}

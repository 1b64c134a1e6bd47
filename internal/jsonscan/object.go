package jsonscan

// Member returns the value that an object has under a key, as it is written, or
// "" if it has none.
func Member(object, key string) string {
	s := Scanner{src: object}
	for k := range s.Object() {
		if k == key {
			return s.Raw()
		}
	}
	return ""
}

// TextMember is [Member] for a string, which it unescapes.
func TextMember(object, key string) string { return New(Member(object, key)).Text() }

// Elements returns the values of an array, as they are written.
func Elements(array string) (values []string) {
	s := Scanner{src: array}
	for range s.Array() {
		values = append(values, s.Raw())
	}
	return values
}

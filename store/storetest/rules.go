package storetest

func rules() []rule {
	return []rule{
		{"values", "Get returns the bytes that Put was last given, whatever they are. The archive holds compressed data.", checkValues},
		{"absence", "Get returns nil for an absent key and for no other; an empty value is present. Deleting an absent key is no error.", checkAbsence},
		{"large values", "A value can be many megabytes long, as one tool result or image can.", checkLargeValues},
		{"ownership", "Put keeps neither of its slices, and a value from Get stays as it is. Callers reuse their buffers and keep what they read.", checkOwnership},
		{"buckets", "Buckets are apart, however alike their names and keys. Each feature owns its buckets.", checkBuckets},
		{"order", "Scan yields keys in byte order, not in that of a text collation. Numbers are encoded to sort that way.", checkOrder},
		{"bounds", "Scan covers [from, to), where only nil is open, and stops when yield returns false. Sessions are neighbouring ranges.", checkBounds},
		{"nested reads", "A yield may call Get and Scan, and its own slices stay valid. Rows refer to other rows.", checkNestedReads},
		{"own writes", "A transaction sees its own writes. An import reads back the messages that it has just added.", checkOwnWrites},
		{"rollback", "If its function fails or panics, Update applies nothing and returns the error as it is. A compaction is committed whole or not at all.", checkRollback},
		{"read only", "Writes in View fail and have no effect.", checkReadOnly},
		{"snapshot", "A transaction sees one state: never part of an update, and never one that failed.", checkSnapshot},
		{"serial updates", "Update calls its function once, while no other update runs. Message ids are counters.", checkSerialUpdates},
		{"context", "With a cancelled context, View and Update return its error and apply nothing.", checkContext},
		{"close", "Sync succeeds on an open store. After Close, View and Update fail.", checkClose},
		{"upkeep", "A sound store passes Check and has a Size, and Purge keeps all that was not deleted.", checkUpkeep},
		{"archive", "An Archive on the store returns its messages, and verifies after a fork and a deletion.", checkArchive},
	}
}

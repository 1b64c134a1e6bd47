package main

// commands lists the commands in the order of the help text.
func commands() []command {
	return []command{
		{"compact", "FILE", "Print the summary of a session file", runCompact},
		{"replay", "FILE", "Feed a session file through the engine and report what it would cost", runReplay},
		{"import", "FILE...", "Archive and index session files", runImport},
		{"export", "SESSION", "Print the records of an imported session as they were read", runExport},

		{"sessions", "", "List the archived sessions", runSessions},
		{"history", "SESSION [NUMBER]", "List a session's compactions, or print the summary of one", runHistory},
		{"show", "SESSION[#ID[-ID]]", "Print archived messages", runShow},
		{"search", "QUERY...", "Find the messages that best match some words; - reads one query a line", runSearch},
		{"grep", "PATTERN", "Find the messages that have a line matching a regular expression", runGrep},
		{"related", "SESSION QUERY...", "Print what earlier summaries say about a query", runRelated},
		{"topics", "", "Print the tree of topics over the summaries", runTopics},
		{"dedup", "SESSION", "Report which of a session's messages repeat others", runDedup},
		{"embed", "", "Embed all messages with the configured server, and drop other models' vectors", runEmbed},

		{"status", "", "Print the store's statistics and each project's drift", runStatus},
		{"dashboard", "", "Serve a page about the store to this machine", runDashboard},
		{"memory", "[ACTION [WORDS...]]", "List a project's memories, or: search WORDS, save [KIND] TEXT, forget IDS or WORDS, consolidate, review", runMemory},

		{"serve", "", "Serve the pi extension over standard input and output", runServe},
		{"delete", "SESSION...", "Delete sessions for good, with all that was derived from them", runDelete},
		{"gc", "", "Free unused space, and delete the sessions that --older-than expires", runGC},
		{"check", "", "Check the integrity of the store", runCheck},
		{"rebuild", "", "Rebuild the search index and all other derived data", runRebuild},
		{"backup", "FOLDER", "Copy the store, even while it is in use", runBackup},

		{"version", "", "Print the version", runVersion},
	}
}

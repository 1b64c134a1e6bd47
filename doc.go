// Package recap lets an agent run indefinitely without forgetting.
//
// History is an append-only archive. What the model sees is a view derived from
// it: one summary, then the recent messages. Compaction changes the view and
// never the archive, so whatever a summary omits is one tool call away.
//
// [Open] an [Engine], take a [Session] from it, and call [Session.Prepare]
// before each request to the model:
//
//	view, err := session.Prepare(ctx, history, recap.Limits{Window: 200_000})
//	reply := callModel(view.Messages, session.Tools())
//
// # Promises
//
//   - Nothing is lost. A message leaves the view only once its original is on
//     disk, and comes back byte for byte.
//   - A view is a list that providers accept, and it fits its [Limits]. If none
//     can, the error is a [TooLargeError].
//   - Each view extends the last, which keeps the provider's cache warm, unless
//     it reports a compaction or a batch of pruning.
//   - State does not decay: fifty compactions give the same checkpoint as one.
//   - A check counts as passed only if its output or exit status shows it.
//   - Only a person's words become instructions, pins or memories.
//   - Nothing leaves the machine unless the host arranges it, and secrets are
//     masked in all that is derived from the messages.
//   - The same input gives the same bytes.
//
// # Beyond Prepare
//
//   - [Session.Append] and [Session.View] serve a host that knows what is new.
//   - [Session.Recover] answers a provider that refuses a view for its size.
//   - [Session.Compact] compacts on demand, and [Summarize] needs no Engine.
//   - [Engine.Import] archives the session file of another agent.
//   - [Engine.Search], [Engine.Grep] and [Engine.Expand] read the archive.
//   - [Engine.Memories] lists what carries over to a project's later sessions.
//   - [Engine.Delete], [Engine.GC], [Engine.Check] and [Engine.Backup] look after the store.
//
// # Plug-ins
//
// [Options] take a [compact.Compactor], which writes summaries, an
// [embed.Embedder], which makes vectors, and a [store.Store], which keeps the
// data. Each has a test kit beside it that checks an implementation in one call.
package recap

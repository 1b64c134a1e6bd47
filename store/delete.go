package store

// A sessionBucket holds rows that belong to one session each.
type sessionBucket struct {
	name     string
	mentions bool // its rows begin with the addresses of blobs
}

func sessionBuckets() []sessionBucket {
	return []sessionBucket{
		{bucketLog, true}, {bucketLinks, false}, {bucketMarks, false}, {bucketCompactions, true}, {bucketRecords, true},
	}
}

// Delete removes a session, and every blob that no other session shares. The
// bytes can linger in the store's files until a [Purger] has run.
func (a *Archive) Delete(tx Tx, s Session) error {
	s, err := a.SessionByNum(tx, s.Num)
	if err != nil {
		return err
	}
	a.cache.clear()
	for _, bucket := range sessionBuckets() {
		if err := deleteRows(tx, bucket, s.Num, 0); err != nil {
			return err
		}
	}
	if err := tx.Delete(bucketNames, s.encode()); err != nil {
		return err
	}
	return tx.Delete(bucketSessions, sessionKey(s.Num))
}

// deleteRows removes a session's rows from the given number on.
func deleteRows(tx Tx, bucket sessionBucket, session, from int) error {
	rows, err := rowsAfter(tx, bucket.name, session, from-1)
	if err != nil {
		return err
	}
	for _, row := range rows {
		if bucket.mentions {
			if err := countMentions(tx, row.value, -1); err != nil {
				return err
			}
		}
		if err := tx.Delete(bucket.name, rowKey(session, row.n)); err != nil {
			return err
		}
	}
	return nil
}

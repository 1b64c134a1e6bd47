package store

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"hash/crc32"
	"math"
)

// appendOrdinal appends n in as few bytes as keep numbers in their order.
func appendOrdinal(key []byte, n int) []byte {
	var buf [8]byte
	binary.BigEndian.PutUint64(buf[:], uint64(n))
	digits := bytes.TrimLeft(buf[:], "\x00")
	return append(append(key, byte(len(digits))), digits...)
}

// cutOrdinal reads the number with which key begins.
func cutOrdinal(key []byte) (n int, rest []byte) {
	if len(key) == 0 || int(key[0]) >= len(key) {
		return 0, nil
	}
	end := 1 + int(key[0])
	for _, digit := range key[1:end] {
		n = n<<8 | int(digit)
	}
	return n, key[end:]
}

func sessionKey(session int) []byte { return appendOrdinal(make([]byte, 0, 18), session) }
func rowKey(session, n int) []byte  { return appendOrdinal(sessionKey(session), n) }

// A row is an entry of a bucket whose keys are a session and a number.
type row struct {
	n     int
	value string
}

// checksummed appends a checksum to a value. Stores need not notice a flipped bit,
// so the archive does.
func checksummed(value []byte) []byte {
	return binary.LittleEndian.AppendUint32(value, crc32.ChecksumIEEE(value))
}

// checked returns a value without its checksum, if that matches.
func checked(bucket string, value []byte) ([]byte, error) {
	end := len(value) - crc32.Size
	if end < 0 || binary.LittleEndian.Uint32(value[end:]) != crc32.ChecksumIEEE(value[:end]) {
		return nil, corrupt("a row of %s does not match its checksum", bucket)
	}
	return value[:end], nil
}

func putRow(tx Tx, bucket string, session, n int, value []byte) error {
	return tx.Put(bucket, rowKey(session, n), checksummed(value))
}

// readRows returns up to limit of a session's rows, beginning with number from.
func readRows(tx Tx, bucket string, session, from, limit int) ([]row, error) {
	var rows []row
	var damage error
	err := tx.Scan(bucket, rowKey(session, max(from, 0)), sessionKey(session+1), func(key, value []byte) bool {
		if value, damage = checked(bucket, value); damage != nil {
			return false
		}
		_, key = cutOrdinal(key)
		n, _ := cutOrdinal(key)
		rows = append(rows, row{n, string(value)})
		return len(rows) < limit
	})
	return rows, cmp.Or(err, damage)
}

// rowsAfter returns all of a session's rows with a number above after.
func rowsAfter(tx Tx, bucket string, session, after int) ([]row, error) {
	return readRows(tx, bucket, session, after+1, math.MaxInt)
}

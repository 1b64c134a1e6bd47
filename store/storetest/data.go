package storetest

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"time"

	"github.com/recap/recap/store"
	"github.com/recap/recap/transcript"
)

// noise returns bytes that neither repeat nor compress.
func noise(size int) string {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{byte(size)}).Read(data)
	return string(data)
}

func checkValues(p *probe) {
	// Each size replaces both a shorter and a longer one.
	for _, value := range []string{"text", "\x00", "a\x00b\xff\xfe", "0123", noise(5000), "1e3", noise(300), noise(70000), noise(900)} {
		p.commit("key", value, "\x00\xff", value, "", value)
		p.view(func(tx store.Tx) {
			p.has(tx, "key", value)
			p.has(tx, "\x00\xff", value)
			p.has(tx, "", value)
		})
	}
}

func checkAbsence(p *probe) {
	p.view(func(tx store.Tx) { p.lacks(tx, "key") })
	p.commit("key", "value", "long", noise(5000), "empty", "")
	p.update(func(tx store.Tx) {
		p.ok("Put", tx.Put(bucket, []byte("nil"), nil))
		for _, key := range []string{"key", "long", "never there"} {
			p.ok("Delete", tx.Delete(bucket, []byte(key)))
		}
	})
	p.view(func(tx store.Tx) {
		p.lacks(tx, "key")
		p.lacks(tx, "long")
		p.has(tx, "empty", "")
		p.has(tx, "nil", "")
		p.scans(tx, bucket, nil, nil, "empty", "", "nil", "")
	})
}

func checkLargeValues(p *probe) {
	large, round := noise(5<<20+1), noise(2<<20)
	p.commit("a", large, "b", round, "c", "small")
	p.view(func(tx store.Tx) {
		p.has(tx, "a", large)
		p.scans(tx, bucket, nil, nil, "a", large, "b", round, "c", "small")
	})
	p.commit("a", round)
	p.view(func(tx store.Tx) { p.scans(tx, bucket, nil, nil, "a", round, "b", round, "c", "small") })
}

func checkOwnership(p *probe) {
	p.update(func(tx store.Tx) {
		key, value := []byte("a"), []byte("first")
		p.ok("Put", tx.Put(bucket, key, value))
		copy(key, "b")
		copy(value, "other")
		p.ok("Put", tx.Put(bucket, key, value))
	})
	var kept []byte
	p.view(func(tx store.Tx) {
		p.has(tx, "a", "first")
		kept = p.get(tx, "a")
		p.has(tx, "b", "other")
	})
	p.commit("a", "later")
	if string(kept) != "first" {
		p.fail("a value that Get returned as %q has become %q", "first", kept)
	}
}

func checkBuckets(p *probe) {
	keys := map[string]string{"a": "/bc", "a/": "bc", "a/b": "c", "ab": "c", "A": "/bc", "a.b": "c"}
	p.update(func(tx store.Tx) {
		for name, key := range keys {
			p.ok("Put", tx.Put(name, []byte(key), []byte(name)))
		}
		p.ok("Delete", tx.Delete("unused", []byte("c")))
	})
	p.view(func(tx store.Tx) {
		for name, key := range keys {
			p.scans(tx, name, nil, nil, key, name)
		}
		p.scans(tx, "unused", nil, nil)
	})
}

func checkOrder(p *probe) {
	keys := []string{"", "\x00", "\x00\x00", "\x01", "10", "9", "B", "a", "a\x00", "a ", "ab", "\x7f", "\x80", "é", "\xff", "\xff\xff"}
	var want []string
	p.update(func(tx store.Tx) {
		for i, key := range keys {
			p.put(tx, keys[i*7%len(keys)], "")
			want = append(want, key, "")
		}
	})
	p.view(func(tx store.Tx) { p.scans(tx, bucket, nil, nil, want...) })
}

func checkBounds(p *probe) {
	p.commit("a", "1", "b", "2", "bb", "3", "c", "4")
	p.view(func(tx store.Tx) {
		p.scans(tx, bucket, []byte("b"), []byte("c"), "b", "2", "bb", "3")
		p.scans(tx, bucket, nil, []byte("bb"), "a", "1", "b", "2")
		p.scans(tx, bucket, []byte("ba"), nil, "bb", "3", "c", "4")
		p.scans(tx, bucket, []byte("c"), []byte("a"))
		p.scans(tx, bucket, nil, []byte{})
		calls := 0
		p.ok("Scan", tx.Scan(bucket, nil, nil, func(_, _ []byte) bool { calls++; return calls < 2 }))
		if calls != 2 {
			p.fail("yield returned false on its second call, and was called %d times", calls)
		}
	})
}

func checkNestedReads(p *probe) {
	pairs := []string{"a", "1", "b", noise(5000), "c", noise(6000)}
	p.commit(pairs...)
	p.view(func(tx store.Tx) {
		var got []string
		p.ok("Scan", tx.Scan(bucket, nil, nil, func(key, value []byte) bool {
			p.has(tx, "c", pairs[5])
			p.scans(tx, bucket, nil, nil, pairs...)
			got = append(got, string(key), string(value))
			return len(got) <= len(pairs)
		}))
		if !reflect.DeepEqual(got, pairs) {
			p.fail("a scan with reads inside yields %.20q, want %.20q", got, pairs)
		}
	})
}

func checkUpkeep(p *probe) {
	kept := noise(9000)
	p.commit("gone", noise(8000), "kept", kept)
	p.update(func(tx store.Tx) { p.ok("Delete", tx.Delete(bucket, []byte("gone"))) })
	if purger, ok := p.store.(store.Purger); ok {
		p.ok("Purge", purger.Purge(p.ctx))
		p.view(func(tx store.Tx) { p.scans(tx, bucket, nil, nil, "kept", kept) })
	}
	if checker, ok := p.store.(store.Checker); ok {
		faults, err := checker.Check(p.ctx)
		if p.ok("Check", err); len(faults) > 0 {
			p.fail("Check finds %q", faults)
		}
	}
	if sizer, ok := p.store.(store.Sizer); ok {
		size, err := sizer.Size(p.ctx)
		if p.ok("Size", err); size < int64(len(kept)) {
			p.fail("Size is %d, with %d bytes stored that cannot be compressed", size, len(kept))
		}
	}
}

func checkArchive(p *probe) {
	var (
		archive = store.NewArchive()
		now     = time.Unix(1e9, 0)
		want    = make([]transcript.Message, 40)
		fork    store.Session
	)
	for i := range want {
		want[i] = transcript.User(strings.Repeat(noise(i), 10*i))
		want[i].ID, want[i].Parent = transcript.ID(i+1), transcript.ID(i)
	}
	p.update(func(tx store.Tx) {
		s, err := archive.Create(tx, store.Key{ID: "first"}, now)
		p.ok("Create", err)
		p.ok("Append", archive.Append(tx, &s, want, now))
		fork, err = archive.Fork(tx, s, store.Key{ID: "fork"}, 35, now)
		p.ok("Fork", err)
		p.ok("Delete", archive.Delete(tx, s))
	})
	p.view(func(tx store.Tx) {
		var got []transcript.Message
		for m, err := range store.NewArchive().Messages(tx, fork, 1, fork.Last) {
			p.ok("Messages", err)
			got = append(got, m)
		}
		if !reflect.DeepEqual(got, want[:35]) {
			p.fail("the fork's messages differ from those that were appended")
		}
		faults, err := archive.Verify(tx)
		if p.ok("Verify", err); len(faults) > 0 {
			p.fail("Verify finds %q", faults)
		}
	})
}

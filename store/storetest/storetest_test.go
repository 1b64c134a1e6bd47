package storetest_test

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/recap/recap/store"
	"github.com/recap/recap/store/memstore"
	"github.com/recap/recap/store/storetest"
)

type (
	transact = func(context.Context, func(store.Tx) error) error
	yielder  = func(key, value []byte) bool
)

// broken is a memstore with some of its methods replaced.
type broken struct {
	*memstore.Store
	view, update transact
	close, purge func() error

	get  func(tx store.Tx, bucket string, key []byte) ([]byte, error)
	put  func(tx store.Tx, bucket string, key, value []byte) error
	scan func(tx store.Tx, bucket string, from, to []byte, yield yielder) error
}

func newBroken() *broken {
	s := memstore.New()
	return &broken{s, s.View, s.Update, s.Close, func() error { return nil }, store.Tx.Get, store.Tx.Put, store.Tx.Scan}
}

func (b *broken) Close() error                { return b.close() }
func (b *broken) Purge(context.Context) error { return b.purge() }

func (b *broken) View(ctx context.Context, fn func(store.Tx) error) error {
	return b.view(ctx, func(tx store.Tx) error { return fn(brokenTx{tx, b}) })
}

func (b *broken) Update(ctx context.Context, fn func(store.Tx) error) error {
	return b.update(ctx, func(tx store.Tx) error { return fn(brokenTx{tx, b}) })
}

type brokenTx struct {
	store.Tx
	b *broken
}

func (t brokenTx) Get(bucket string, key []byte) ([]byte, error) { return t.b.get(t.Tx, bucket, key) }
func (t brokenTx) Put(bucket string, key, value []byte) error {
	return t.b.put(t.Tx, bucket, key, value)
}
func (t brokenTx) Scan(bucket string, from, to []byte, yield yielder) error {
	return t.b.scan(t.Tx, bucket, from, to, yield)
}

func mapValues(change func([]byte) []byte) func(*broken) {
	return func(b *broken) {
		b.put = func(tx store.Tx, bucket string, key, value []byte) error { return tx.Put(bucket, key, change(value)) }
	}
}

// readLatest makes Get read what is committed now, and not its own transaction.
func readLatest(b *broken) {
	b.get = func(_ store.Tx, bucket string, key []byte) (value []byte, err error) {
		err = b.Store.View(context.Background(), func(tx store.Tx) error {
			value, err = tx.Get(bucket, key)
			return err
		})
		return value, err
	}
}

func TestEachRuleCatchesAStoreThatBreaksIt(t *testing.T) {
	tests := []struct {
		rule, flaw string
		apply      func(*broken)
	}{
		{"values", "stores text", mapValues(func(v []byte) []byte { return bytes.ToValidUTF8(v, nil) })},
		{"large values", "truncates", mapValues(func(v []byte) []byte { return v[:min(len(v), 1<<20)] })},
		{"archive", "caps values", mapValues(func(v []byte) []byte { return v[:min(len(v), 100)] })},
		{"values", "panics", mapValues(func([]byte) []byte { panic("out of memory") })},
		{"absence", "takes empty for absent", func(b *broken) {
			b.get = func(tx store.Tx, bucket string, key []byte) ([]byte, error) {
				value, err := tx.Get(bucket, key)
				return append([]byte(nil), value...), err
			}
		}},
		{"ownership", "overwrites in place", func(b *broken) {
			b.put = func(tx store.Tx, bucket string, key, value []byte) error {
				if old, _ := tx.Get(bucket, key); len(old) == 5 {
					copy(old, value)
				}
				return tx.Put(bucket, key, value)
			}
		}},
		{"buckets", "ignores case", func(b *broken) {
			b.put = func(tx store.Tx, bucket string, key, value []byte) error {
				return tx.Put(strings.ToLower(bucket), key, value)
			}
		}},
		{"order", "collates", func(b *broken) {
			b.scan = func(tx store.Tx, bucket string, from, to []byte, yield yielder) error {
				var rows [][2][]byte
				err := tx.Scan(bucket, from, to, func(k, v []byte) bool { rows = append(rows, [2][]byte{k, v}); return true })
				slices.SortFunc(rows, func(a, b [2][]byte) int { return bytes.Compare(bytes.ToLower(a[0]), bytes.ToLower(b[0])) })
				_ = slices.IndexFunc(rows, func(row [2][]byte) bool { return !yield(row[0], row[1]) })
				return err
			}
		}},
		{"bounds", "includes the end", func(b *broken) {
			b.scan = func(tx store.Tx, bucket string, from, to []byte, yield yielder) error {
				if to != nil {
					to = append(slices.Clip(to), 0)
				}
				return tx.Scan(bucket, from, to, yield)
			}
		}},
		{"nested reads", "shares one buffer", func(b *broken) {
			var shared []byte
			b.scan = func(tx store.Tx, bucket string, from, to []byte, yield yielder) error {
				return tx.Scan(bucket, from, to, func(key, value []byte) bool {
					shared = append(shared[:0], key...)
					return yield(shared, value)
				})
			}
		}},
		{"own writes", "reads outside the transaction", readLatest},
		{"snapshot", "reads the latest commit", readLatest},
		{"rollback", "commits after an error", func(b *broken) {
			b.update = func(ctx context.Context, fn func(store.Tx) error) (err error) {
				if failure := b.Store.Update(ctx, func(tx store.Tx) error { err = fn(tx); return nil }); failure != nil {
					return failure
				}
				return err
			}
		}},
		{"read only", "writes in views", func(b *broken) { b.view = b.Store.Update }},
		{"serial updates", "retries", func(b *broken) {
			b.update = func(ctx context.Context, fn func(store.Tx) error) error {
				_ = b.Store.Update(ctx, func(tx store.Tx) error { _ = fn(tx); return store.ErrStale })
				return b.Store.Update(ctx, fn)
			}
		}},
		{"context", "ignores it", func(b *broken) {
			b.update = func(ctx context.Context, fn func(store.Tx) error) error {
				return b.Store.Update(context.WithoutCancel(ctx), fn)
			}
		}},
		{"close", "stays open", func(b *broken) { b.close = func() error { return nil } }},
		{"upkeep", "purges too much", func(b *broken) {
			b.purge = func() error {
				return b.Update(context.Background(), func(tx store.Tx) error { return tx.Delete("storetest", []byte("kept")) })
			}
		}},
	}
	for _, tt := range tests {
		t.Run(tt.rule+"/"+tt.flaw, func(t *testing.T) {
			t.Parallel()
			err := storetest.Check(t.Context(), func() (store.Store, error) {
				b := newBroken()
				tt.apply(b)
				return b, nil
			})
			if report := "\n" + fmt.Sprint(err); !strings.Contains(report, "\n"+tt.rule+": ") || !strings.Contains(report, "rule: ") {
				t.Errorf("the report does not explain the rule %q:%s", tt.rule, report)
			}
		})
	}
}

func TestASoundStorePasses(t *testing.T) {
	storetest.Run(t, func(*testing.T) store.Store { return newBroken() })
}

package memstore

import "hash/maphash"

// A node is the root of an immutable treap. A change copies the path that leads
// to it, so a root is a snapshot, and a rollback is to forget one.
type node struct {
	key         key
	value       []byte
	priority    uint64
	left, right *node
}

type key struct{ bucket, name string }

func (k key) less(other key) bool {
	if k.bucket != other.bucket {
		return k.bucket < other.bucket
	}
	return k.name < other.name
}

func (n *node) get(k key) []byte {
	for n != nil {
		switch {
		case k == n.key:
			return n.value
		case k.less(n.key):
			n = n.left
		default:
			n = n.right
		}
	}
	return nil
}

// with returns the tree in which k has the given value. The root is a new node.
func (n *node) with(k key, value []byte, seed maphash.Seed) *node {
	if n == nil {
		return &node{key: k, value: value, priority: maphash.Comparable(seed, k)}
	}
	root := *n
	switch {
	case k == n.key:
		root.value = value
	case k.less(n.key):
		child := n.left.with(k, value, seed)
		if child.priority > n.priority {
			root.left, child.right = child.right, &root
			return child
		}
		root.left = child
	default:
		child := n.right.with(k, value, seed)
		if child.priority > n.priority {
			root.right, child.left = child.left, &root
			return child
		}
		root.right = child
	}
	return &root
}

func (n *node) without(k key) *node {
	if n == nil {
		return nil
	}
	root := *n
	switch {
	case k == n.key:
		return join(n.left, n.right)
	case k.less(n.key):
		root.left = n.left.without(k)
	default:
		root.right = n.right.without(k)
	}
	return &root
}

// join merges two trees, of which left has the smaller keys.
func join(left, right *node) *node {
	switch {
	case left == nil:
		return right
	case right == nil:
		return left
	case left.priority > right.priority:
		root := *left
		root.right = join(left.right, right)
		return &root
	default:
		root := *right
		root.left = join(left, right.left)
		return &root
	}
}

// ascend visits the nodes from the given key on, until visit returns false.
func (n *node) ascend(from key, visit func(*node) bool) bool {
	if n == nil {
		return true
	}
	if !n.key.less(from) && (!n.left.ascend(from, visit) || !visit(n)) {
		return false
	}
	return n.right.ascend(from, visit)
}

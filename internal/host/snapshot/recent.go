package snapshot

import (
	"slices"
	"sync"
)

// recentFolders is enough for every folder above a deep path, in the three sides of a merge.
const recentFolders = 32

// recentTrees holds the folders that paths were last looked up in. Without it, to
// read each file of a folder would decode the folder once for each. It serves only
// lookUp: a restore must find its trees on the disk, and graft changes those it reads.
type recentTrees struct {
	mu    sync.Mutex
	trees []hashedTree // the most recently used is last
}

type hashedTree struct {
	hash hash
	tree tree
}

// find returns the state of a name in a folder, and the absent state if dir is no folder.
func (r *recentTrees) find(o objects, dir state, name string) (state, error) {
	if dir.kind != folder {
		return state{}, nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if i := slices.IndexFunc(r.trees, func(held hashedTree) bool { return held.hash == dir.hash }); i >= 0 {
		held := r.trees[i]
		r.trees = append(slices.Delete(r.trees, i, i+1), held)
		return held.tree.find(name), nil
	}
	t, err := o.tree(dir)
	if err != nil {
		return state{}, err
	}
	if len(r.trees) == recentFolders {
		r.trees = slices.Delete(r.trees, 0, 1)
	}
	r.trees = append(r.trees, hashedTree{dir.hash, t})
	return t.find(name), nil
}

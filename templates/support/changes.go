package support

import (
	"slices"
	"strings"
)

// changeSet gathers the results of comparing two objects path by path. It
// travels by value, so that a comparison allocates nothing.
type changeSet struct {
	// collect asks for the paths, and not only for whether there are any.
	collect bool
	// metadataOnly counts every path outside metadata as changed.
	metadataOnly bool
	// everything counts every path as changed.
	everything bool

	changed bool
	paths   []string
}

// check records path as changed unless its values are equal.
func (c *changeSet) check(path string, equal bool) {
	if !equal || c.metadataOnly || c.everything {
		c.record(path, equal)
	}
}

func (c *changeSet) record(path string, equal bool) {
	if equal && !c.everything && strings.HasPrefix(path, "metadata.") {
		return
	}
	c.changed = true
	if c.collect {
		c.paths = append(c.paths, path)
	}
}

func (c *changeSet) sortedPaths() []string {
	slices.Sort(c.paths)
	return slices.Compact(c.paths)
}

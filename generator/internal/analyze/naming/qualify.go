package naming

import (
	"cmp"
	"go/token"
	"slices"
	"strings"

	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

// Claim is a kind's wish to appear under a name, in the function names that the suffixes complete.
type Claim struct {
	kind     *plan.Kind
	name     string
	suffixes []string
	// chosen says that a marker gave the name, so that it never gets a prefix.
	chosen bool
	// prefix is what Qualify puts before the name.
	prefix string
}

// NewClaim returns the claim of a kind to a name. chosen says that a marker gave the name.
func NewClaim(kind *plan.Kind, name string, chosen bool, suffixes ...string) *Claim {
	return &Claim{kind: kind, name: name, chosen: chosen, suffixes: suffixes}
}

// Choose keeps the name from getting a prefix.
func (c *Claim) Choose() {
	c.chosen = true
}

// FullName returns the name with the prefix that Qualify gave it.
func (c *Claim) FullName() string {
	return c.prefix + c.name
}

// IsRenamed reports whether a prefix or as= has made the name another than the kind's.
func (c *Claim) IsRenamed() bool {
	return c.FullName() != c.kind.Name && (c.prefix != "" || c.chosen)
}

// Qualify gives a prefix to each claim that shares a function name with another.
// Claims that no prefix tells apart get none, and the caller reports them.
//
// A claim that needs a prefix reserves its plain name and every name that it could
// get, and no claim gets a name that another has reserved. Adding claims only adds
// reservations, so a name may go out of use but never passes to another kind.
func Qualify(claims []*Claim) {
	reserved := map[string][]*Claim{}
	reserve := func(c *Claim, prefix string) {
		for _, suffix := range c.suffixes {
			reserved[prefix+c.name+suffix] = append(reserved[prefix+c.name+suffix], c)
		}
	}
	isFree := func(c *Claim, prefix string) bool {
		return !slices.ContainsFunc(c.suffixes, func(suffix string) bool {
			return slices.ContainsFunc(reserved[prefix+c.name+suffix], func(other *Claim) bool { return other != c })
		})
	}
	for _, c := range claims {
		reserve(c, "")
	}

	choices := map[*Claim][]string{}
	for before := -1; before != len(choices); {
		before = len(choices)
		for _, c := range claims {
			if choices[c] == nil && !c.chosen && !isFree(c, "") {
				choices[c] = prefixesOf(c.kind)
				for _, prefix := range choices[c] {
					reserve(c, prefix)
				}
			}
		}
	}

	var stuck []*Claim
	for c, prefixes := range choices {
		if at := slices.IndexFunc(prefixes, func(prefix string) bool { return isFree(c, prefix) }); at >= 0 {
			c.prefix = prefixes[at]
		} else {
			stuck = append(stuck, c)
		}
	}
	for _, c := range stuck {
		for _, suffix := range c.suffixes {
			for _, rival := range reserved[c.name+suffix] {
				rival.prefix = ""
			}
		}
	}
}

// prefixesOf returns ever longer prefixes for a kind. For ship.example.com/v1 they are
// Ship, V1, ShipV1, ShipExample, ShipExampleV1 and so on, and then the ends of its import path.
func prefixesOf(kind *plan.Kind) (prefixes []string) {
	add := func(words ...string) {
		prefix := apitype.ExportedName(strings.Join(words, " "))
		if !token.IsExported(prefix) {
			prefix = "API" + prefix // A group such as 3scale.net starts with a digit.
		}
		prefixes = append(prefixes, prefix)
	}
	if kind.Version != "" {
		labels := strings.Split(cmp.Or(kind.Group, "core"), ".")
		for i := range labels {
			group := strings.Join(labels[:i+1], " ")
			if add(group); i == 0 {
				add(kind.Version)
			}
			add(group, kind.Version)
		}
	}
	dirs := strings.Split(kind.Type.ImportPath, "/")
	for i := range slices.Backward(dirs) {
		add(dirs[i:]...)
	}
	return prefixes
}

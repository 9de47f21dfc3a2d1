package apitype

import (
	"slices"

	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

// RouteSet numbers distinct routes from one type. It keeps them as a tree of
// hops, so that a search does not look at every route. The zero value is empty.
type RouteSet struct {
	// Routes holds the routes in the order in which they were first added.
	Routes []Route
	root   routeNode
}

type routeNode struct {
	hop Hop
	// ending holds the number of the route that ends here, if one does.
	ending []int
	next   map[hopID]*routeNode
	// all lists the nodes in next, and wide those whose hop can lead to several values.
	all, wide []*routeNode
}

// hopID is equal for two hops from one type that lead to the same values.
type hopID struct {
	kind            plan.StepKind
	field           *Field
	key, matchField string
}

func (h Hop) id() hopID {
	return hopID{h.Kind, h.Field, h.Key, h.MatchField}
}

// Add returns a route's number, which is its index in Routes.
func (s *RouteSet) Add(route Route) (number int, isNew bool) {
	node := &s.root
	for _, hop := range route {
		node = node.child(hop)
	}
	if isNew = node.ending == nil; isNew {
		node.ending, s.Routes = []int{len(s.Routes)}, append(s.Routes, route)
	}
	return node.ending[0], isNew
}

func (n *routeNode) child(hop Hop) *routeNode {
	if known := n.next[hop.id()]; known != nil {
		return known
	}
	if n.next == nil {
		n.next = map[hopID]*routeNode{}
	}
	child := &routeNode{hop: hop}
	n.next[hop.id()], n.all = child, append(n.all, child)
	if !hop.IsSingle() {
		n.wide = append(n.wide, child)
	}
	return child
}

// Overlapping returns the numbers of the routes that overlap route, in order.
func (s *RouteSet) Overlapping(route Route) []int {
	numbers := s.root.overlapping(route, nil)
	slices.Sort(numbers)
	return numbers
}

func (n *routeNode) overlapping(route Route, numbers []int) []int {
	numbers = append(numbers, n.ending...)
	if len(route) == 0 {
		for _, child := range n.all {
			numbers = child.overlapping(nil, numbers)
		}
		return numbers
	}
	candidates := n.all
	if route[0].IsSingle() {
		candidates = n.wide
		if same := n.next[route[0].id()]; same != nil {
			numbers = same.overlapping(route[1:], numbers)
		}
	}
	for _, child := range candidates {
		if child.hop.Overlaps(route[0]) {
			numbers = child.overlapping(route[1:], numbers)
		}
	}
	return numbers
}

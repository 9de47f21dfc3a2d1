package analyze

import "github.com/predicategen/predicate-gen/generator/internal/apitype"

// routeGroups sorts routes into disjoint groups. It is a union-find.
type routeGroups struct {
	set apitype.RouteSet
	// parents holds, for each route's number, that of another in its group. The group's root has its own.
	parents []int
}

// add gives a route a group of its own unless it has one, and returns the group's root.
func (g *routeGroups) add(route apitype.Route) int {
	number, isNew := g.set.Add(route)
	if isNew {
		g.parents = append(g.parents, number)
	}
	return g.root(number)
}

func (g *routeGroups) root(number int) int {
	for g.parents[number] != number {
		g.parents[number] = g.parents[g.parents[number]]
		number = g.parents[number]
	}
	return number
}

// join merges the groups of two routes.
func (g *routeGroups) join(one, other apitype.Route) {
	x, y := g.add(one), g.add(other)
	g.parents[max(x, y)] = min(x, y)
}

// groups returns the groups, and the routes in each, in the order in which they were added.
func (g *routeGroups) groups() (groups [][]apitype.Route) {
	groupOf := map[int]int{}
	for number, route := range g.set.Routes {
		root := g.root(number)
		if root == number {
			groupOf[root], groups = len(groups), append(groups, nil)
		}
		groups[groupOf[root]] = append(groups[groupOf[root]], route)
	}
	return groups
}

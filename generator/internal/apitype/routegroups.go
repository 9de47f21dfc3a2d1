package apitype

// RouteGroups sorts routes into disjoint groups. It is a union-find.
type RouteGroups struct {
	set RouteSet
	// parents holds, for each route's number, that of another in its group. The group's root has its own.
	parents []int
}

// Add gives a route a group of its own unless it has one, and returns the group's root.
func (g *RouteGroups) Add(route Route) int {
	number, isNew := g.set.Add(route)
	if isNew {
		g.parents = append(g.parents, number)
	}
	return g.root(number)
}

func (g *RouteGroups) root(number int) int {
	for g.parents[number] != number {
		g.parents[number] = g.parents[g.parents[number]]
		number = g.parents[number]
	}
	return number
}

// Join merges the groups of two routes.
func (g *RouteGroups) Join(one, other Route) {
	x, y := g.Add(one), g.Add(other)
	g.parents[max(x, y)] = min(x, y)
}

// Groups returns the groups, and the routes in each, in the order in which they were added.
func (g *RouteGroups) Groups() (groups [][]Route) {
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

package facts

import "slices"

// Union joins access from several sources into sorted lists. A list that allows anything holds nothing else.
func (a Access) Union(others ...Access) Access {
	join := func(list func(Access) []string) []string {
		joined := append([]string{}, list(a)...)
		for _, other := range others {
			joined = append(joined, list(other)...)
		}
		if slices.Contains(joined, "*") {
			return []string{"*"}
		}
		slices.Sort(joined)
		return slices.Compact(joined)
	}
	return Access{
		Read:  join(func(a Access) []string { return a.Read }),
		Write: join(func(a Access) []string { return a.Write }),
		Net:   join(func(a Access) []string { return a.Net }),
		Exec:  join(func(a Access) []string { return a.Exec }),
		Env:   join(func(a Access) []string { return a.Env }),
	}
}

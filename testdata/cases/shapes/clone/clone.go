// Package clone copies objects whose types controller-gen cannot.
package clone

import "encoding/json"

// ByJSON returns a deep copy of an object's API fields.
func ByJSON[T any](in *T) *T {
	out := new(T)
	data, err := json.Marshal(in)
	if err == nil {
		err = json.Unmarshal(data, out)
	}
	if err != nil {
		panic(err)
	}
	return out
}

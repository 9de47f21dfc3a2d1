package plan

// Normalizer is a +kube:normalize.
type Normalizer struct{ Func }

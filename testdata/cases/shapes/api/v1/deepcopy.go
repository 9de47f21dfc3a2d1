package v1

import (
	"k8s.io/apimachinery/pkg/runtime"

	"example.com/cases/shapes/clone"
)

// DeepCopyObject implements runtime.Object.
func (s *Shape) DeepCopyObject() runtime.Object { return clone.ByJSON(s) }

// DeepCopyObject implements runtime.Object.
func (r *Route) DeepCopyObject() runtime.Object { return clone.ByJSON(r) }

// DeepCopyObject implements runtime.Object.
func (m *Marked) DeepCopyObject() runtime.Object { return clone.ByJSON(m) }

// DeepCopyObject implements runtime.Object.
func (c *Crowd) DeepCopyObject() runtime.Object { return clone.ByJSON(c) }

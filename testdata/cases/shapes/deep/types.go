// Package deep holds 30 levels of types that each use the next twice.
// +groupName=deep.example.com
package deep

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"example.com/cases/shapes/clone"
)

// Tower has 2^29 paths to its last level.
// +kube:predicate
type Tower struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec Level1 `json:"spec"`
}

// DeepCopyObject implements runtime.Object.
func (t *Tower) DeepCopyObject() runtime.Object { return clone.ByJSON(t) }

// Level1 and each level below it use the next twice.
//
//nolint:revive // One comment serves the group.
type (
	Level1  struct{ Left, Right *Level2 }
	Level2  struct{ Left, Right *Level3 }
	Level3  struct{ Left, Right *Level4 }
	Level4  struct{ Left, Right *Level5 }
	Level5  struct{ Left, Right *Level6 }
	Level6  struct{ Left, Right *Level7 }
	Level7  struct{ Left, Right *Level8 }
	Level8  struct{ Left, Right *Level9 }
	Level9  struct{ Left, Right *Level10 }
	Level10 struct{ Left, Right *Level11 }
	Level11 struct{ Left, Right *Level12 }
	Level12 struct{ Left, Right *Level13 }
	Level13 struct{ Left, Right *Level14 }
	Level14 struct{ Left, Right *Level15 }
	Level15 struct{ Left, Right *Level16 }
	Level16 struct{ Left, Right *Level17 }
	Level17 struct{ Left, Right *Level18 }
	Level18 struct{ Left, Right *Level19 }
	Level19 struct{ Left, Right *Level20 }
	Level20 struct{ Left, Right *Level21 }
	Level21 struct{ Left, Right *Level22 }
	Level22 struct{ Left, Right *Level23 }
	Level23 struct{ Left, Right *Level24 }
	Level24 struct{ Left, Right *Level25 }
	Level25 struct{ Left, Right *Level26 }
	Level26 struct{ Left, Right *Level27 }
	Level27 struct{ Left, Right *Level28 }
	Level28 struct{ Left, Right *Level29 }
	Level29 struct{ Left, Right *Level30 }
	Level30 struct{ Values []int }
)

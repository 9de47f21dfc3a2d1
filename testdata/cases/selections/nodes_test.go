package selections_test

import (
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"

	"example.com/cases/selections/api/watches"
)

func TestAnEmptyNodeSelectorSelectsEveryNode(t *testing.T) {
	node := &corev1.Node{ObjectMeta: labelled("/n", "disk", "ssd")}
	for name, test := range map[string]struct {
		selector map[string]string
		selected bool
	}{
		"nil":      {nil, true},
		"empty":    {map[string]string{}, true},
		"matching": {map[string]string{"disk": "ssd"}, true},
		"other":    {map[string]string{"disk": "hdd"}, false},
	} {
		daemons := &appsv1.DaemonSet{}
		daemons.Spec.Template.Spec.NodeSelector = test.selector
		want(t, name, watches.DaemonSetSelectsNode().Selects(daemons, node), test.selected)
		class := &nodev1.RuntimeClass{Scheduling: &nodev1.Scheduling{NodeSelector: test.selector}}
		want(t, name+" behind a pointer", watches.RuntimeClassSelectsNode().Selects(class, node), test.selected)
	}
	want(t, "a nil pointer on the way", watches.RuntimeClassSelectsNode().Selects(&nodev1.RuntimeClass{}, node), true)
	for fields, selected := range map[string]bool{`{}`: false, `{"maps":[{"disk":"hdd"}]}`: false, `{"maps":[{"disk":"hdd"},{}]}`: true} {
		want(t, fields, watches.PolicySelectsNode().Selects(policy(t, fields), node), selected)
	}

	service, pod := &corev1.Service{ObjectMeta: labelled("ns/s")}, &corev1.Pod{ObjectMeta: labelled("ns/p", "app", "shop")}
	want(t, "a Service without a selector", watches.ServiceSelectsPod().Selects(service, pod), false)
}

// Package v1 holds the types for the tests of start-up faults, of the defaults and of porting a controller.
//
// +kubebuilder:object:generate=true
// +groupName=plant.example.com
package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is the group and version of this package's types.
var GroupVersion = schema.GroupVersion{Group: "plant.example.com", Version: "v1"}

// AddToScheme adds this package's types to a scheme.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion, &Machine{}, &MachineList{}, &Rack{}, &RackList{}, &Crate{}, &CrateList{},
		&Part{}, &PartList{}, &Addon{}, &AddonList{}, &Misfit{}, &MisfitList{},
		&Gauge{}, &GaugeList{}, &Pump{}, &PumpList{}, &Vault{}, &VaultList{}, &Sensor{}, &SensorList{},
		&Dock{}, &DockList{}, &Crane{}, &CraneList{}, &Scanner{}, &ScannerList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}

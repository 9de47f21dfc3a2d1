package events_test

import (
	"slices"
	"strings"

	"example.com/cases/events"
	"example.com/cases/events/watches"
)

// arguments names a marker's arguments, skipped kinds and ignored metadata.
type arguments string

func (a arguments) has(word string) bool {
	return slices.Contains(strings.Fields(string(a)), word)
}

// mixes restates the markers of mixes.go.
var mixes = []struct {
	predicate watches.Predicate[*events.Task]
	arguments arguments
}{
	{watches.TaskMix00Predicate(), "ownerReferences update"},
	{watches.TaskMix01Predicate(), "fields ownerReferences create resync"},
	{watches.TaskMix02Predicate(), "becomes finalizers create"},
	{watches.TaskMix03Predicate(), "fields becomes ownerReferences"},
	{watches.TaskMix04Predicate(), "when"},
	{watches.TaskMix05Predicate(), "fields when generic resync"},
	{watches.TaskMix06Predicate(), "when becomes finalizers ownerReferences"},
	{watches.TaskMix07Predicate(), "fields when becomes finalizers ownerReferences resync"},
	{watches.TaskMix08Predicate(), "only create update generic"},
	{watches.TaskMix09Predicate(), "fields only finalizers resync"},
	{watches.TaskMix10Predicate(), "only becomes finalizers ownerReferences"},
	{watches.TaskMix11Predicate(), "fields only becomes finalizers ownerReferences generic"},
	{watches.TaskMix12Predicate(), "only when update resync"},
	{watches.TaskMix13Predicate(), "fields only when finalizers ownerReferences"},
	{watches.TaskMix14Predicate(), "only when becomes create generic resync"},
	{watches.TaskMix15Predicate(), "fields only when becomes finalizers create generic resync"},
	{watches.TaskMix16Predicate(), "dropDeletes finalizers update"},
	{watches.TaskMix17Predicate(), "fields dropDeletes finalizers generic"},
	{watches.TaskMix18Predicate(), "becomes dropDeletes finalizers create"},
	{watches.TaskMix19Predicate(), "fields becomes dropDeletes ownerReferences create"},
	{watches.TaskMix20Predicate(), "when dropDeletes finalizers create update"},
	{watches.TaskMix21Predicate(), "fields when dropDeletes generic resync"},
	{watches.TaskMix22Predicate(), "when becomes dropDeletes finalizers ownerReferences"},
	{watches.TaskMix23Predicate(), "fields when becomes dropDeletes finalizers ownerReferences resync"},
	{watches.TaskMix24Predicate(), "only dropDeletes ownerReferences"},
	{watches.TaskMix25Predicate(), "fields only dropDeletes ownerReferences generic"},
	{watches.TaskMix26Predicate(), "only becomes dropDeletes finalizers ownerReferences generic"},
	{watches.TaskMix27Predicate(), "fields only becomes dropDeletes"},
	{watches.TaskMix28Predicate(), "only when dropDeletes ownerReferences update generic"},
	{watches.TaskMix29Predicate(), "fields only when dropDeletes finalizers create generic"},
	{watches.TaskMix30Predicate(), "only when becomes dropDeletes"},
	{watches.TaskMix31Predicate(), "fields only when becomes dropDeletes ownerReferences"},
}

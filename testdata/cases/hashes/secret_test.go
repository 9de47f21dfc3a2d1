package hashes_test

import (
	"reflect"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"example.com/cases/hashes/watches"
)

func TestStringDataIsHashedAsItWillBeStored(t *testing.T) {
	built := &corev1.Secret{Data: map[string][]byte{"user": []byte("app"), "password": []byte("old")}, StringData: map[string]string{"password": "hunter2"}}
	stored, before := &corev1.Secret{Data: map[string][]byte{"user": []byte("app"), "password": []byte("hunter2")}}, built.DeepCopy()
	onlyText := &corev1.Secret{StringData: map[string]string{"user": "app", "password": "hunter2"}}
	for name, hasher := range map[string]watches.Hasher[*corev1.Secret]{"data": watches.SecretHash().Keyed([]byte("key")), "*": watches.SecretAllHash()} {
		if want := hasher.Sum(stored); hasher.Sum(built) != want || hasher.Sum(onlyText) != want {
			t.Errorf("%s: got %s and %s, want %s", name, hasher.Sum(built), hasher.Sum(onlyText), want)
		}
	}
	if !reflect.DeepEqual(built, before) {
		t.Errorf("the Secret is now %+v", built)
	}
}

func TestAnEmptyKeyPanics(t *testing.T) {
	for name, call := range map[string]func(){
		"nil":            func() { watches.SecretHash().Keyed(nil) },
		"empty":          func() { watches.SecretHash().Keyed([]byte{}) },
		"any other hash": func() { watches.SampleHash().Keyed(nil) },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if message, _ := recover().(string); !strings.Contains(message, "guesses") {
					t.Errorf("the panic is %q", message)
				}
			}()
			call()
		})
	}
}

func TestOnlyKeyedLeadsToTheHashOfASecret(t *testing.T) {
	if hasher := reflect.TypeOf(watches.SecretHash()); hasher.NumMethod() != 1 || hasher.Method(0).Name != "Keyed" {
		t.Errorf("%s has %d methods", hasher, hasher.NumMethod())
	}
}

package support

//support:needs hashrules hashwriter

import (
	"maps"
	"reflect"
)

// asStoredSecret encodes a Secret as the API server stores it: with its stringData
// moved into data. It uses reflection, so that the output need not import k8s.io/api.
func asStoredSecret(encode hashEncoder) hashEncoder {
	return func(w *hashWriter, secret reflect.Value) hashState {
		written := secret.FieldByName("StringData").Interface().(map[string]string)
		if len(written) == 0 {
			return encode(w, secret)
		}
		data := map[string][]byte{}
		maps.Copy(data, secret.FieldByName("Data").Interface().(map[string][]byte))
		for key, text := range written {
			data[key] = []byte(text)
		}
		stored := reflect.New(secret.Type()).Elem()
		stored.Set(secret)
		stored.FieldByName("Data").Set(reflect.ValueOf(data))
		stored.FieldByName("StringData").SetZero()
		return encode(w, stored)
	}
}

// Package inventory tells an administrator which Widgets run an image.
package inventory

import (
	"fmt"
	"net/http"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/widget-operator/api/v1/watches"
)

// Handler answers ?image=IMAGE with one Widget a line. cache is the manager's.
func Handler(cache client.Reader) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		widgets, err := watches.WidgetByImage().List(r.Context(), cache, r.URL.Query().Get("image"))
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		for _, widget := range widgets {
			if _, err := fmt.Fprintln(w, client.ObjectKeyFromObject(widget)); err != nil {
				return
			}
		}
	})
}

// Package references holds the hand-written code that the markers in its api package replace.
package references

import (
	"cmp"
	"context"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"example.com/cases/references/api"
)

// ServersByHand maps a Secret to the Servers that use it.
func ServersByHand(reader client.Reader, uses func(*api.Server, client.Object) bool) handler.MapFunc {
	return func(ctx context.Context, secret client.Object) (requests []reconcile.Request) {
		var servers api.ServerList
		if err := reader.List(ctx, &servers); err != nil {
			log.FromContext(ctx).Error(err, "Failed to list Servers")
			return nil
		}
		for _, server := range servers.Items {
			if uses(&server, secret) {
				requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(&server)})
			}
		}
		return requests
	}
}

// InTemplateByHand looks in the places that most operators do.
func InTemplateByHand(server *api.Server, secret client.Object) bool {
	pod, names := server.Spec.Template.Spec, map[string]bool{}
	for _, volume := range pod.Volumes {
		if volume.Secret != nil {
			names[volume.Secret.SecretName] = true
		}
	}
	for _, container := range pod.Containers {
		addFromEnv(names, container.Env)
		for _, from := range container.EnvFrom {
			if from.SecretRef != nil {
				names[from.SecretRef.Name] = true
			}
		}
	}
	return server.Namespace == secret.GetNamespace() && names[secret.GetName()]
}

func addFromEnv(names map[string]bool, env []corev1.EnvVar) {
	for _, variable := range env {
		if from := variable.ValueFrom; from != nil && from.SecretKeyRef != nil {
			names[from.SecretKeyRef.Name] = true
		}
	}
}

// IsTokenByHand reads the namespace beside the name.
func IsTokenByHand(server *api.Server, secret client.Object) bool {
	namespace := cmp.Or(server.Spec.TokenNamespace, server.Namespace)
	return secret.GetNamespace() == namespace && secret.GetName() == server.Spec.TokenRef
}

// IsTLSByHand falls back on the Server's own name.
func IsTLSByHand(server *api.Server, secret client.Object) bool {
	name := cmp.Or(server.Spec.TLS.SecretName, server.Name)
	return server.Spec.TLS.Enabled && secret.GetNamespace() == server.Namespace && secret.GetName() == name
}

// IsPasswordByHand computes the names.
func IsPasswordByHand(server *api.Server, secret client.Object) bool {
	for _, user := range server.Spec.Users {
		if secret.GetNamespace() == server.Namespace && secret.GetName() == server.Name+"-"+user {
			return true
		}
	}
	return false
}

package cluster

import (
	"errors"
	"testing"

	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

// User returns the configuration of a new user who has only the given rules, once they are in force.
func (c *Cluster) User(t testing.TB, rules ...rbacv1.PolicyRule) *rest.Config {
	t.Helper()
	// This right is good for nothing but to see that the role has arrived.
	probe := &authorizationv1.NonResourceAttributes{Verb: "get", Path: "/role-has-arrived"}
	role := &rbacv1.ClusterRole{
		ObjectMeta: metav1.ObjectMeta{GenerateName: "user-"},
		Rules:      append([]rbacv1.PolicyRule{{Verbs: []string{probe.Verb}, NonResourceURLs: []string{probe.Path}}}, rules...),
	}
	if err := c.Client.Create(t.Context(), role); err != nil {
		t.Fatal(err)
	}
	if err := c.Client.Create(t.Context(), &rbacv1.ClusterRoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: role.Name},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: role.Name}},
		RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: role.Name},
	}); err != nil {
		t.Fatal(err)
	}
	Eventually(t, func() error {
		review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{User: role.Name, NonResourceAttributes: probe}}
		if err := c.Client.Create(t.Context(), review); err != nil || review.Status.Allowed {
			return err
		}
		return errors.New("the user's role is not in force")
	})

	c.signing.Lock()
	defer c.signing.Unlock()
	user, err := c.env.AddUser(envtest.User{Name: role.Name}, &rest.Config{QPS: -1})
	if err != nil {
		t.Fatal(err)
	}
	return user.Config()
}

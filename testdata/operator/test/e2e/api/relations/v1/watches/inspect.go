// Package watches is generated, but for this file.
package watches

// SubscriptionsHeld shows the tests how many entries the tables of a controller's +kube:reads markers hold.
func (c *Controller[T]) SubscriptionsHeld() (entries int) {
	for _, wiring := range c.state.setup.Load().wirings {
		if table, ok := wiring.subscriptions.(*subscriptionTable); ok {
			table.mu.RLock()
			entries += len(table.requests) + len(table.topics) + len(table.lists)
			table.mu.RUnlock()
		}
	}
	return entries
}

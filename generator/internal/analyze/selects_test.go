package analyze

import "testing"

func TestCanonicalSelectorPartHoldsEveryField(t *testing.T) {
	checkEveryField(t, canonicalSelectorPart)
}

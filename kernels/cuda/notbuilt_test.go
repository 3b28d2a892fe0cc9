//go:build !gpu

package cuda

import (
	"errors"
	"testing"
)

func TestOpenSaysThatTheBackEndIsNotBuilt(t *testing.T) {
	if device, err := Open(); device != nil || !errors.Is(err, ErrNotBuilt) || Built {
		t.Errorf("Open returned %v and %v, and Built is %v", device, err, Built)
	}
}

package pages

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"
)

// wantsHugePages reports whether the system has that advice for the start of a block.
func wantsHugePages(t *testing.T, b *Block) bool {
	defer runtime.KeepAlive(b)
	mappings, err := os.ReadFile("/proc/self/smaps")
	require.NoError(t, err)
	at := uintptr(unsafe.Pointer(&b.Bytes()[0]))
	var start, end uintptr
	for line := range strings.Lines(string(mappings)) {
		if first, _, _ := strings.Cut(line, " "); !strings.HasSuffix(first, ":") {
			_, err := fmt.Sscanf(first, "%x-%x", &start, &end)
			require.NoError(t, err)
		} else if first == "VmFlags:" && start <= at && at < end {
			return strings.Contains(line, " hg")
		}
	}
	return false
}

func TestAnInboxAsksForHugePagesOnlyOnceItIsSettled(t *testing.T) {
	if !wantsHugePages(t, New(Huge)) {
		t.Skip("the system takes no advice about huge pages")
	}
	inbox := NewInbox(Huge)
	require.False(t, wantsHugePages(t, inbox))
	inbox.Settle()
	require.True(t, wantsHugePages(t, inbox))
}

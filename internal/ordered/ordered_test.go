package ordered_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir/internal/ordered"
)

func TestMapAgreesWithGos(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, size := range []int{1, 8, 9, 17, 5000} {
		keys, packed := []*int{nil}, make([]int, size)
		for i := range packed {
			keys = append(keys, &packed[i], new(int))
		}
		var m ordered.Map[*int, int]
		var order []*int
		want := map[*int]int{}
		for step := range 6 * size {
			key := keys[random.IntN(len(keys))]
			value, present := want[key]
			require.Equal(t, present, m.Find(key) != nil)
			require.Equal(t, value, m.Get(key))
			if !present {
				order = append(order, key)
			}
			want[key] += step
			*m.At(key) += step
		}
		assert.Equal(t, len(want), m.Len())
		assert.True(t, maps.Equal(want, maps.Collect(m.All())))
		for key := range m.All() {
			require.Same(t, order[0], key)
			order = order[1:]
		}
	}
}

func TestKeysThatAreNoPointersGoByValue(t *testing.T) {
	var m ordered.Map[[2]string, int]
	for i := range 300 {
		*m.At([2]string{"x", strconv.Itoa(i % 100)})++
	}
	assert.Equal(t, 100, m.Len())
	assert.Equal(t, 3, m.Get([2]string{"x", "42"}))
	assert.Nil(t, m.Find([2]string{"42", "x"}))
}

func TestSetYieldsWhatTheLoopAdds(t *testing.T) {
	keys := []fmt.Stringer{nil}
	for range 100 {
		keys = append(keys, &strings.Builder{})
	}
	var s ordered.Set[fmt.Stringer]
	assert.False(t, s.Has(nil))
	s.Add(nil)
	for key := range s.All() {
		assert.False(t, s.Add(key))
		if s.Len() < len(keys) {
			assert.True(t, s.Add(keys[s.Len()]))
		}
	}
	assert.True(t, s.Has(nil))
	assert.True(t, slices.Equal(keys, slices.Collect(s.All())))
}

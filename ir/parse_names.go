package ir

import "github.com/tfir/tfir/internal/piecewise"

// nameTable maps the names of values to their definitions.
//
// Nearly all names are a stem and a counter, as in %12, %arg3 and %cst_0, and are
// used soon after they are defined. A slice for each stem therefore stays in the
// cache where a hash table of a large function would not.
type nameTable struct {
	series map[string]*[]definition // by stem, indexed by counter
	others map[string]definition
	// spare is how many more unused entries the slices may have, which keeps
	// %999999999 out of them.
	spare int
}

// definition is what a name stands for: an argument, or successive results of an op.
type definition struct {
	first *Value // nil if the name is not defined
	count int
}

// splitName returns a name's stem and counter, or -1 if it has no counter. The
// stem keeps leading zeros, so that %01 and %1 differ.
func splitName(name string) (stem string, counter int) {
	const maxDigits = 9
	end := len(name)
	for i, n, unit := len(name)-1, 0, 1; i >= max(0, len(name)-maxDigits) && digitChar.has(name[i]); i, unit = i-1, unit*10 {
		if n += int(name[i]-'0') * unit; name[i] != '0' || unit == 1 {
			end, counter = i, n
		}
	}
	if end == len(name) {
		return name, -1
	}
	return name[:end], counter
}

func (t *nameTable) get(name string) definition {
	if stem, counter := splitName(name); counter >= 0 {
		if series := t.series[stem]; series != nil && counter < len(*series) && (*series)[counter].first != nil {
			return (*series)[counter]
		}
	}
	return t.others[name]
}

// add defines a name, or reports that it is taken.
func (t *nameTable) add(name string, def definition) bool {
	const initialSpare, sparePerName = 64, 8
	if t.series == nil {
		t.series, t.others, t.spare = map[string]*[]definition{}, map[string]definition{}, initialSpare
	}
	if t.others[name].first != nil {
		return false
	}
	t.spare += sparePerName
	stem, counter := splitName(name)
	series := t.series[stem]
	if series == nil && counter >= 0 {
		series = new([]definition)
		t.series[stem] = series
	}
	if counter < 0 || counter-len(*series) > t.spare {
		t.others[name] = def
		return true
	}
	if gap := counter - len(*series); gap >= 0 {
		*series, t.spare = piecewise.Grow(*series, gap+1)[:counter+1], t.spare-gap
	}
	taken := (*series)[counter].first != nil
	(*series)[counter] = def
	return !taken
}

func (t *nameTable) remove(name string) {
	if stem, counter := splitName(name); counter >= 0 && counter < len(*t.series[stem]) {
		(*t.series[stem])[counter] = definition{}
	}
	delete(t.others, name)
}

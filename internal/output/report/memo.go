package report

import (
	"encoding/json"
	"hash/maphash"
	"reflect"
	"sync"
)

// memo decodes each distinct piece of JSON once. A fleet repeats most of each skill on every host,
// so this saves most of the time and, as the values are shared, most of the memory.
type memo struct {
	// Two secret seeds give a 128-bit hash that no file can be made to collide under.
	seeds [2]maphash.Seed
	// values maps each memoKey to a reflect.Value.
	values sync.Map
}

type memoKey struct {
	hash [2]uint64
	into reflect.Type
}

func newMemo() *memo {
	return &memo{seeds: [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}}
}

// decode replaces the value of into. A nil memo remembers nothing.
func (m *memo) decode(text []byte, into reflect.Value) error {
	if m == nil {
		// Decoding into the old value would write through to whatever shares its lists.
		into.SetZero()
		return json.Unmarshal(text, into.Addr().Interface())
	}
	key := memoKey{[2]uint64{maphash.Bytes(m.seeds[0], text), maphash.Bytes(m.seeds[1], text)}, into.Type()}
	if value, known := m.values.Load(key); known {
		into.Set(value.(reflect.Value))
		return nil
	}
	value := reflect.New(into.Type())
	if err := json.Unmarshal(text, value.Interface()); err != nil {
		return err
	}
	m.values.Store(key, value.Elem())
	into.Set(value.Elem())
	return nil
}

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
	seeds  [2]maphash.Seed
	mutex  sync.RWMutex
	values map[memoKey]any
}

type memoKey struct {
	hash [2]uint64
	of   reflect.Type
}

func newMemo() *memo {
	return &memo{seeds: [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}, values: map[memoKey]any{}}
}

// once returns a pointer to the one value of a type that is made from text. fill is given a pointer to a zero value.
func (m *memo) once(text []byte, of reflect.Type, fill func(pointer any) error) (any, error) {
	key := memoKey{[2]uint64{maphash.Bytes(m.seeds[0], text), maphash.Bytes(m.seeds[1], text)}, of}
	m.mutex.RLock()
	value := m.values[key]
	m.mutex.RUnlock()
	if value != nil {
		return value, nil
	}
	value = reflect.New(of).Interface()
	if err := fill(value); err != nil {
		return nil, err
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.values[key] == nil {
		m.values[key] = value
	}
	return m.values[key], nil
}

func (m *memo) decode(text []byte, of reflect.Type) (pointer any, err error) {
	return m.once(text, of, func(pointer any) error { return json.Unmarshal(text, pointer) })
}

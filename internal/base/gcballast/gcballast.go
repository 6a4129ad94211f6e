// Package gcballast keeps the garbage collector out of a short run. Import it for that effect alone.
//
// It imports nothing, so it is initialised before the dependencies whose start-up would set off a collection.
package gcballast

// Ballast is never touched, so it takes no memory, but the collector counts it when it plans the next collection.
var Ballast = make([]byte, 16<<20)

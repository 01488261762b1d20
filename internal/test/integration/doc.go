// Package integration holds only tests. They run the engine through the real
// SDK against the simulator, on virtual time, where waits are free and requests can be counted.
package integration

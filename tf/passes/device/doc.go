// Package device has TensorFlow's passes that group ops by where they run, into the ops of
// package tfdevice, and that take those apart again. Each is registered under the name
// that it has in TensorFlow.
package device

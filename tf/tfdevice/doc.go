// Package tfdevice defines TensorFlow's tf_device dialect, whose ops say where parts
// of a program run, and which of them run at once.
//
// Every op can be run. All devices are this process, so a device's name changes no result.
package tfdevice

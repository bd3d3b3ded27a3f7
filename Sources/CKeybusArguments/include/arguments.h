/// The argument with that index, or NULL past the last one.
const char *keybus_argument(long index);

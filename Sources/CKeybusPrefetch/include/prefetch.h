/// Asks the processor for the code that takes a key to a subscriber, and for the page tables of its data.
///
/// A key comes after a rest, when none of that is in a cache. Its lines then arrive together, and not one after another.
/// `make order` has the linker put that code between these two functions. Without the order, this fetches next to nothing.
void keybus_prefetch_key_path(void);
void keybus_end_of_key_path(void);

/// The same for the code that a chord runs besides.
void keybus_prefetch_chord_path(void);
void keybus_end_of_chord_path(void);

//! Running a command under a deadline, locally or through a launcher.

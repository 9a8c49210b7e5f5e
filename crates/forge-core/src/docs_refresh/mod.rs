//! docs_refresh

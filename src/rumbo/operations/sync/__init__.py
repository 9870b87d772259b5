"""Operations that connect outside calendars and sync with them."""

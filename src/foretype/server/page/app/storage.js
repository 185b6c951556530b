// The browser's storage, which may be full or forbidden. The page works without it.

function area(name) {
  const full = (key) => `foretype:${location.pathname}:${key}`;
  return {
    get(key) {
      try {
        return JSON.parse(window[name].getItem(full(key)));
      } catch {
        return null;
      }
    },
    /** Null removes the entry. Says whether it worked. */
    set(key, value) {
      try {
        if (value === null) window[name].removeItem(full(key));
        else window[name].setItem(full(key), JSON.stringify(value));
        return true;
      } catch {
        return false;
      }
    },
  };
}

export const forThisTab = area("sessionStorage");
export const forGood = area("localStorage");

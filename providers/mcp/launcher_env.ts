/** A launcher gets the server's variables under this prefix, so that none of them affects it. */
export const SERVER_ENV_PREFIX = "PTC_SERVER_";

// Python's built-in module names, and packages whose import name differs from their own.

/** `sys.stdlib_module_names` of 3.10 to 3.14, less those that start with an underscore. */
const STANDARD = `
  abc aifc annotationlib antigravity argparse array ast asynchat asyncio asyncore atexit audioop
  base64 bdb binascii binhex bisect builtins bz2 calendar cgi cgitb chunk cmath cmd code codecs
  codeop collections colorsys compileall compression concurrent configparser contextlib
  contextvars copy copyreg cProfile crypt csv ctypes curses dataclasses datetime dbm decimal
  difflib dis distutils doctest email encodings ensurepip enum errno faulthandler fcntl filecmp
  fileinput fnmatch fractions ftplib functools gc genericpath getopt getpass gettext glob
  graphlib grp gzip hashlib heapq hmac html http idlelib imaplib imghdr imp importlib inspect io
  ipaddress itertools json keyword lib2to3 linecache locale logging lzma mailbox mailcap marshal
  math mimetypes mmap modulefinder msilib msvcrt multiprocessing netrc nis nntplib nt ntpath
  nturl2path numbers opcode operator optparse os ossaudiodev pathlib pdb pickle pickletools pipes
  pkgutil platform plistlib poplib posix posixpath pprint profile pstats pty pwd pyclbr pydoc
  pydoc_data pyexpat py_compile queue quopri random re readline reprlib resource rlcompleter
  runpy sched secrets select selectors shelve shlex shutil signal site smtpd smtplib sndhdr
  socket socketserver spwd sqlite3 sre_compile sre_constants sre_parse ssl stat statistics string
  stringprep struct subprocess sunau symtable sys sysconfig syslog tabnanny tarfile telnetlib
  tempfile termios textwrap this threading time timeit tkinter token tokenize tomllib trace
  traceback tracemalloc tty turtle turtledemo types typing unicodedata unittest urllib uu uuid
  venv warnings wave weakref webbrowser winreg winsound wsgiref xdrlib xml xmlrpc zipapp zipfile
  zipimport zlib zoneinfo`;

/** Every environment that pip made has these. */
const INSTALLERS = "pip setuptools pkg_resources";

/** An import's name, then the packages that supply it, the usual one first. */
const SUPPLIERS = `
  attr:attrs bs4:beautifulsoup4 bson:pymongo cv2:opencv-python,opencv-contrib-python
  Crypto:pycryptodome,pycrypto Cryptodome:pycryptodomex dateutil:python-dateutil dns:dnspython
  docx:python-docx dotenv:python-dotenv fitz:pymupdf gi:pygobject git:gitpython github:pygithub
  google.protobuf:protobuf googleapiclient:google-api-python-client grpc:grpcio jose:python-jose
  jwt:pyjwt kafka:kafka-python magic:python-magic mpl_toolkits:matplotlib
  multipart:python-multipart MySQLdb:mysqlclient nacl:pynacl OpenSSL:pyopenssl PIL:pillow
  pptx:python-pptx rest_framework:djangorestframework serial:pyserial skimage:scikit-image
  sklearn:scikit-learn slugify:python-slugify socks:pysocks telegram:python-telegram-bot usb:pyusb
  websocket:websocket-client win32api:pywin32 win32con:pywin32 wx:wxpython yaml:pyyaml zmq:pyzmq`;

const wordsOf = (text: string): string[] => text.trim().split(/\s+/);

export const alwaysThere = new Set(wordsOf(`${STANDARD} ${INSTALLERS}`));

export function suppliersOf(specifier: string): string[] {
  const rows = wordsOf(SUPPLIERS).map((row) => row.split(":"));
  return rows.find(([name]) => `${specifier}.`.startsWith(`${name}.`))?.[1]?.split(",") ?? [];
}

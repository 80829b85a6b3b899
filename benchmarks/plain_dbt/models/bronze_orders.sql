select *
from read_csv('inbox/orders/*.csv', all_varchar = true, filename = true)
